import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** How long a prompt must have been in front of the person before it can be approved. */
const ARMING_MS = 500;

/** Tells a deliberate approval from input that was meant for something else. */
export interface Arming {
  armed: boolean;
  isDeliberate(click: MouseEvent): boolean;
}

/**
 * The wait starts again when the window comes forward, when `content` changes, and while the person is still typing.
 * It does not need focus, which a window may never be given.
 */
export function useArming(content: string): Arming {
  const [armed, setArmed] = useState(false);
  // Events read this rather than the rendered state, which lags behind them.
  const now = useRef({ armed: false, pressSpoiled: false }).current;

  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const arm = (value: boolean): void => {
      now.armed = value;
      setArmed(value);
    };
    const restart = (): void => {
      clearTimeout(timer);
      arm(false);
      now.pressSpoiled = true;
      if (!document.hidden) timer = setTimeout(() => arm(true), ARMING_MS);
    };
    const onPointer = (event: PointerEvent): void => {
      now.pressSpoiled = !now.armed || !event.isTrusted;
    };
    const onKey = (event: KeyboardEvent): void => {
      now.pressSpoiled = !now.armed || !event.isTrusted || event.repeat;
      if (/^\S$/u.test(event.key)) restart();
    };
    const listening = new AbortController();
    const { signal } = listening;
    window.addEventListener('focus', restart, { signal });
    document.addEventListener('visibilitychange', restart, { signal });
    window.addEventListener('pointerdown', onPointer, { signal, capture: true });
    window.addEventListener('keydown', onKey, { signal, capture: true });
    restart();
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, [content]);

  return { armed, isDeliberate: (click) => click.isTrusted && click.detail < 2 && now.armed && !now.pressSpoiled };
}
