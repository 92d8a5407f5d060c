// Building the page. Text only ever goes in as text nodes, so nothing typed can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export function show(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

// A bar of shares, each named by its CSS class.
export const bar = (shares) =>
  html("span", { class: "bar", "aria-hidden": true },
    Object.entries(shares).map(([name, share]) => html("span", { class: name, style: { width: `${100 * share}%` } })));

export const oddsBar = (odds) => bar({ first: odds.first, even: odds.draw, second: odds.second });
