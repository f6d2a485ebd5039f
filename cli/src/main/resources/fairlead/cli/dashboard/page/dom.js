// Views describe elements with h(), and draw() changes only what differs, which keeps focus and selection.
// A string can only ever become a text node.

/** h('a.chip.on', {href}, 'text', [more]). The attributes may be left out; false and null children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const { class: extra, ...attributes } = isAttributes(rest[0]) ? rest.shift() : {};
  const className = [...classes, extra].filter(Boolean).join(' ');
  return new Described(tag, className ? { ...attributes, class: className } : attributes, rest);
}

export function draw(parent, ...children) {
  const wanted = children.flat(Infinity).filter((child) => child !== false && child !== '' && child != null);
  wanted.forEach((child, index) => {
    const node = reuse(parent, index, child);
    if (child instanceof Described) {
      setAttributes(node, child.attributes);
      draw(node, child.children);
    } else if (node.data !== String(child)) {
      node.data = child;
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

export const byId = (id) => document.getElementById(id);

class Described {
  constructor(tag, attributes, children) {
    Object.assign(this, { tag, attributes, children });
  }
}

const isAttributes = (value) => value?.constructor === Object;

function reuse(parent, index, child) {
  const old = parent.childNodes[index];
  const tag = child instanceof Described ? child.tag : undefined;
  if (old && old.localName === tag) return old;
  const node = tag ? document.createElement(tag) : document.createTextNode('');
  if (old) old.replaceWith(node);
  else parent.append(node);
  return node;
}

function setAttributes(element, attributes) {
  for (const name of element.getAttributeNames()) {
    if (attributes[name] == null) element.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || element.getAttribute(name) === String(value)) continue;
    // The content security policy refuses a style attribute, but not the object model.
    if (name === 'style') element.style.cssText = value;
    else element.setAttribute(name, value);
  }
}
