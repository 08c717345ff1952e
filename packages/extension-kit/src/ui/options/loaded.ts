import { useEffect, useState } from 'preact/hooks';
import type { Task } from '../shared/task.js';

/** Something that is not in the view, loaded at first, whenever `key` changes, and on request. */
export function useLoaded<Value>(
  task: Task,
  load: () => Promise<Value>,
  key: unknown,
): [value: Value | undefined, reload: () => Promise<void>] {
  const [value, setValue] = useState<Value>();
  const reload = async (): Promise<void> => setValue(await load());
  useEffect(() => task.run(reload), [key]);
  return [value, reload];
}
