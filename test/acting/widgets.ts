const react = (source: string): string => `
  import { useRef, useState } from 'react';
  import { createRoot } from 'react-dom/client';
  ${source}
  createRoot(root).render(<App />);`;

/** Small applications on widgets from npm. Each has `state()`, which gives what the application itself believes. */
export const WIDGETS = {
  react: react(`
    function App() {
      const [form, setForm] = useState({ name: 'Old', day: '', plan: 'Free', terms: false, sent: false });
      const bind = (key) => ({ value: form[key], onChange: (event) => setForm({ ...form, [key]: event.target.value }) });
      window.state = () => form;
      return <form onSubmit={(event) => { event.preventDefault(); setForm({ ...form, sent: true }); }}>
        <label>Name <input {...bind('name')} /></label>
        <input type="date" {...bind('day')} />
        <select {...bind('plan')}><option>Free</option><option>Pro</option></select>
        <label><input type="checkbox" checked={form.terms} onChange={() => setForm({ ...form, terms: !form.terms })} />Terms</label>
        <button disabled={!form.terms}>Join</button>
        {form.sent && <p>Welcome, {form.name}</p>}
      </form>;
    }`),

  radix: react(`
    import * as Dialog from '@radix-ui/react-dialog';
    import * as Menu from '@radix-ui/react-dropdown-menu';
    import * as Select from '@radix-ui/react-select';
    function App() {
      const [open, setOpen] = useState(false);
      const [title, setTitle] = useState('');
      const [fruit, setFruit] = useState('apple');
      window.state = () => ({ title, open, fruit });
      return <div>
        <style>{\`@keyframes in { from { opacity: 0 } } @keyframes out { to { opacity: 0 } }
          div[data-state=open] { animation: in 200ms } div[data-state=closed] { animation: out 200ms }\`}</style>
        <Menu.Root><Menu.Trigger>Actions</Menu.Trigger><Menu.Portal><Menu.Content>
          <Menu.Item>Copy</Menu.Item><Menu.Item onSelect={() => setOpen(true)}>Rename</Menu.Item>
        </Menu.Content></Menu.Portal></Menu.Root>
        <Dialog.Root open={open} onOpenChange={setOpen}><Dialog.Portal>
          <Dialog.Overlay style={{ position: 'fixed', inset: 0, background: '#0008' }} />
          <Dialog.Content style={{ position: 'fixed', top: 90, left: 90, background: '#fff' }}>
            <Dialog.Title>Rename</Dialog.Title>
            <input aria-label="Title" value={title} onChange={(event) => setTitle(event.target.value)} />
          </Dialog.Content>
        </Dialog.Portal></Dialog.Root>
        <Select.Root value={fruit} onValueChange={setFruit}>
          <Select.Trigger aria-label="Fruit"><Select.Value /></Select.Trigger>
          <Select.Portal><Select.Content><Select.Viewport>
            {['Apple', 'Fig', 'Pear'].map((name) =>
              <Select.Item key={name} value={name.toLowerCase()}><Select.ItemText>{name}</Select.ItemText></Select.Item>)}
          </Select.Viewport></Select.Content></Select.Portal>
        </Select.Root>
      </div>;
    }`),

  reactSelect: react(`
    import Select from 'react-select';
    const options = ['Kyoto', 'Lima', 'Oslo', 'Quito'].map((label) => ({ label, value: label }));
    function App() {
      const [chosen, setChosen] = useState([]);
      window.state = () => chosen.map(({ value }) => value);
      return <Select isMulti aria-label="Cities" options={options} value={chosen} onChange={setChosen} />;
    }`),

  virtual: react(`
    import { useVirtualizer } from '@tanstack/react-virtual';
    function App() {
      const list = useRef(null);
      const rows = useVirtualizer({ count: 10000, getScrollElement: () => list.current, estimateSize: () => 30 });
      return <div id="list" ref={list} style={{ height: 200, overflow: 'auto' }}>
        <div style={{ height: rows.getTotalSize(), position: 'relative' }}>
          {rows.getVirtualItems().map(({ index, start }) =>
            <button key={index} style={{ position: 'absolute', top: start }} onClick={() => { window.state = () => index; }}>Row {index}</button>)}
        </div>
      </div>;
    }`),

  vue: `
    import { createApp } from 'vue/dist/vue.esm-browser.prod.js';
    const app = createApp({
      data: () => ({ draft: '', tasks: [] }),
      template: \`<input aria-label="Task" v-model.lazy="draft" @keyup.enter="tasks.push(draft); draft = ''">
        <ul><li v-for="task in tasks">{{ task }}</li></ul>\`,
    }).mount(root);
    window.state = () => [...app.tasks];`,

  lit: `
    import { html, LitElement } from 'lit';
    customElements.define('guest-book', class extends LitElement {
      static shadowRootOptions = { mode: 'closed' };
      render() {
        return html\`<input aria-label="Guest" @input=\${(event) => { this.draft = event.target.value; }}>
          <button @click=\${() => { this.guest = this.draft; this.requestUpdate(); }}>Greet</button>
          <p>\${this.guest ? 'Hello ' + this.guest : ''}</p>\`;
      }
    });
    root.innerHTML = '<guest-book></guest-book>';
    window.state = () => root.firstChild.guest;`,

  proseMirror: `
    import { baseKeymap } from 'prosemirror-commands';
    import { keymap } from 'prosemirror-keymap';
    import { schema } from 'prosemirror-schema-basic';
    import { EditorState } from 'prosemirror-state';
    import { EditorView } from 'prosemirror-view';
    const doc = schema.node('doc', null, ['Old', 'text'].map((text) => schema.node('paragraph', null, [schema.text(text)])));
    const view = new EditorView(root, {
      state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }),
      attributes: { 'aria-label': 'Body', style: 'white-space: pre-wrap' },
    });
    window.state = () => view.state.doc.children.map((node) => node.textContent);`,

  codeMirror: `
    import { basicSetup, EditorView } from 'codemirror';
    const view = new EditorView({ parent: root, doc: 'old line\\n'.repeat(3000), extensions: [basicSetup] });
    window.state = () => view.state.doc.toString();`,

  imask: `
    import IMask from 'imask';
    root.innerHTML = '<input aria-label="Phone" value="1112223333">';
    const mask = IMask(root.firstChild, { mask: '(000) 000-0000' });
    window.state = () => mask.unmaskedValue;`,

  sortable: `
    import Sortable from 'sortablejs';
    root.innerHTML = ['One', 'Two', 'Three', 'Four'].map((name) => '<div role="button" style="padding:12px">' + name + '</div>').join('');
    Sortable.create(root);
    window.state = () => [...root.children].map((item) => item.textContent).join(' ');`,
};
