// Building elements. Text always goes in as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function html(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

const note = (...children) => html("p", { class: "note" }, ...children);
const swatch = (colour) => html("span", { class: "swatch", style: `background:${colour}` });

/** One bar of [colour, weight] parts; `full` is the weight that would fill it. */
function stackedBar(parts, full) {
  const part = ([colour, weight]) =>
    html("span", { style: `background:${colour};width:${(100 * weight) / full}%` });
  return html("span", { class: "stack" }, ...parts.map(part));
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const totalWeight = (parts) => sum(parts.map(([, weight]) => weight));
