// Sentences from the catalogue, and figures as words/values.py writes them.

const LANGUAGE = document.documentElement.lang;
const MESSAGES = JSON.parse(byId("messages").textContent);

/** A message with its fields filled in. */
function say(key, fields = {}) {
  const show = (field) => (typeof field === "number" ? showCount(field) : field);
  return MESSAGES[key].replace(/\{(\w+)\}/g, (_, name) => show(fields[name]));
}

const showNumber = (number, options) => number.toLocaleString(LANGUAGE, options);
const showCount = (count) => showNumber(count, { maximumFractionDigits: 2 });
const showEstimate = (number) =>
  showNumber(
    number,
    Math.abs(number) < 1e3 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 },
  );

/** A percentage that reads 0% or 100% only if it is. */
function showShare(share) {
  const percent = (part) => `${showNumber(100 * part, { maximumFractionDigits: 1 })}%`;
  if (share > 1e-12 && share < 0.0005) return `<${percent(0.001)}`;
  if (share >= 0.9995 && share < 1 - 1e-12) return `>${percent(0.999)}`;
  return percent(share);
}
