import { type ComponentType, createContext, render } from 'preact';
import { useContext } from 'preact/hooks';
import type { View } from '../../gate/screens.js';
import { type Locale, localeFor, type Translate, translator } from '../text/translate.js';
import { watchView } from './worker.js';

/** What every part of a screen can reach. */
export interface Screen {
  view: View;
  locale: Locale;
  t: Translate;
}

const ScreenContext = createContext<Screen | null>(null);

export const useScreen = (): Screen => useContext(ScreenContext) as Screen;

/** Renders a screen from each view that the worker pushes. */
export function mount(Root: ComponentType): void {
  document.title = chrome.runtime.getManifest().name;
  watchView((view) => {
    const locale = localeFor(view.language, navigator.language);
    document.documentElement.lang = locale;
    render(
      <ScreenContext.Provider value={{ view, locale, t: translator(locale) }}>
        <Root />
      </ScreenContext.Provider>,
      document.body,
    );
  });
}
