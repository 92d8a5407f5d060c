// Building the page. Text only ever goes in as text nodes, so nothing typed can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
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

export const classes = (...names) => names.filter(Boolean).join(" ");

export function show(id, ...children) {
  copyChildren(html("div", {}, children), byId(id));
}

// Elements are updated in place. Replacing one would lose its focus, and a click that is half made.
function copyChildren(from, to) {
  const wanted = [...from.childNodes];
  while (to.childNodes.length > wanted.length) to.lastChild.remove();
  wanted.forEach((node, at) => {
    const old = to.childNodes[at];
    if (!old) to.append(node);
    else if (old.nodeName !== node.nodeName || node.nodeType === Node.TEXT_NODE) old.isEqualNode(node) || old.replaceWith(node);
    else copyElement(node, old);
  });
}

function copyElement(from, to) {
  for (const name of to.getAttributeNames()) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) {
    // The page's security policy allows styles only through this property.
    if (name === "style") to.style.cssText = value;
    else to.setAttribute(name, value);
  }
  Object.assign(to, { onclick: from.onclick, onkeydown: from.onkeydown });
  copyChildren(from, to);
}

// A bar of shares, each named by its CSS class.
export const bar = (shares) =>
  html("span", { class: "bar", "aria-hidden": true },
    Object.entries(shares).map(([name, share]) => html("span", { class: name, style: { width: `${100 * share}%` } })));

export const oddsBar = (odds) => bar({ first: odds.first, even: odds.draw, second: odds.second });

// Each cell carries its column's title, so that a phone can show a row as a card.
export function table(titles, rows) {
  const titleOf = (at) => titles[at].textContent ?? titles[at];
  return html("table", {},
    html("thead", {}, html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)))),
    html("tbody", {}, rows.map((row) =>
      html("tr", {}, row.map((cell, at) => html("td", { "data-title": titleOf(at) }, cell))))));
}
