// A form's fields hide its members by their names: with a field named `nodeType` or `firstChild`, the form would be left out
// or read wrongly, and with one named `parentNode` a walk upwards would never end. So these are read through the prototype.

function getter<Owner extends Node, Key extends keyof Owner>(prototype: Owner, key: Key): (node: Owner) => Owner[Key] {
  return Function.prototype.call.bind(Object.getOwnPropertyDescriptor(prototype, key)?.get as () => unknown);
}

export const nodeTypeOf = getter(Node.prototype, 'nodeType');
export const documentOf = getter(Node.prototype, 'ownerDocument');
export const parentNodeOf = getter(Node.prototype, 'parentNode');
export const parentElementOf = getter(Node.prototype, 'parentElement');
export const firstChildOf = getter(Node.prototype, 'firstChild');
export const nextSiblingOf = getter(Node.prototype, 'nextSibling');
export const firstElementOf = getter(Element.prototype, 'firstElementChild');
export const nextElementOf = getter(Element.prototype, 'nextElementSibling');
export const tagOf = getter(Element.prototype, 'localName');

export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);
export const contains = (ancestor: Node, node: Node): boolean => Node.prototype.contains.call(ancestor, node);
