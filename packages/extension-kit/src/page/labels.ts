/** Which labels belong to which field, for the length of one call. `input.labels` searches the whole page each time. */
export class Labels {
  readonly #byRoot = new Map<Node, Map<Element, HTMLLabelElement[]>>();

  of(field: Element): readonly HTMLLabelElement[] {
    const root = field.getRootNode() as Document | ShadowRoot;
    let labels = this.#byRoot.get(root);
    if (!labels) {
      labels = new Map();
      for (const label of root.querySelectorAll('label')) {
        const { control } = label;
        if (control && !labels.get(control)?.push(label)) labels.set(control, [label]);
      }
      this.#byRoot.set(root, labels);
    }
    return labels.get(field) ?? [];
  }
}

/** The elements that an attribute such as `aria-labelledby` points to. */
export function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids || !element.isConnected) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}
