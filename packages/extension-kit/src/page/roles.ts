const set = (names: string): ReadonlySet<string> => new Set(names.split(' '));

/** Controls that take their name from their content. */
export const NAMED_BY_CONTENT = set(
  'button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem',
);

/** The roles that a snapshot gives a ref. */
export const CONTROL_ROLES: ReadonlySet<string> = new Set([
  ...NAMED_BY_CONTENT,
  ...set('textbox searchbox combobox listbox slider spinbutton video audio'),
]);

const STRUCTURE_ROLES = set(
  'alert alertdialog article banner cell columnheader complementary contentinfo dialog form grid gridcell group heading ' +
    'img list listitem main menu menubar meter navigation progressbar radiogroup region row rowheader search status ' +
    'table tablist tabpanel toolbar tooltip tree',
);

const LINK_ROLES = set('doc-backlink doc-biblioref doc-glossref doc-noteref');

const pairs = (text: string): ReadonlyMap<string, string> =>
  new Map(text.split(' ').map((pair) => pair.split(':') as [string, string]));

const ROLE_OF_TAG = pairs(
  'button:button summary:button textarea:textbox option:option img:img nav:navigation main:main aside:complementary ' +
    'search:search form:form section:region dialog:dialog fieldset:group table:table tr:row td:cell th:cell ul:list ' +
    'ol:list li:listitem progress:progressbar meter:meter h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading',
);

const ROLE_OF_INPUT = pairs(
  'button:button submit:button reset:button image:button file:button checkbox:checkbox radio:radio range:slider ' +
    'number:spinbutton search:searchbox',
);

/** The role that an element has by its tag. */
export function implicitRole(element: Element, tag: string): string {
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : '';
    case 'input': {
      const { type, list } = element as HTMLInputElement;
      return list && type !== 'range' ? 'combobox' : (ROLE_OF_INPUT.get(type) ?? 'textbox');
    }
    case 'select': {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'body':
      return document.designMode === 'on' ? 'textbox' : '';
    case 'video':
    case 'audio':
      return element.hasAttribute('controls') ? tag : '';
    case 'header':
    case 'footer':
      if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return ROLE_OF_TAG.get(tag) ?? '';
  }
}

/** Whether this is the outermost element of a rich editor. */
export function isEditor(element: Element): boolean {
  return (
    element.hasAttribute('contenteditable') &&
    (element as HTMLElement).isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/** An element's ARIA role, or `''` if it has none that matters to an agent. It is never a word of the page's choosing. */
export function roleOf(element: Element, tag = element.localName): string {
  const implicit = implicitRole(element, tag);
  if (!element.hasAttributes()) return implicit;
  const declared = element.getAttribute('role');
  for (const role of declared ? declared.toLowerCase().split(/\s+/) : []) {
    if (CONTROL_ROLES.has(role)) return role;
    if (LINK_ROLES.has(role)) return 'link';
    // Whatever a native control calls itself, it can still be operated.
    if (CONTROL_ROLES.has(implicit)) continue;
    if (STRUCTURE_ROLES.has(role)) return role;
    if (role === 'none' || role === 'presentation') return '';
  }
  return isEditor(element) ? 'textbox' : implicit;
}
