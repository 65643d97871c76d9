// The report's start: it unpacks the tree and the details of its nodes, which the page holds.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpack(byId("data").textContent);

function drawDetails(element, node) {
  element.replaceChildren(
    node in data.histograms ? histogram(data.histograms[node]) : "",
    node in data.arithmetic ? arithmeticOf(data.arithmetic[node]) : "",
  );
}

new Explorer(drawDetails).load(data);
