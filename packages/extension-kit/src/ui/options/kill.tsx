import type { VNode } from 'preact';
import { KillSwitch } from '../shared/controls.js';
import { useTask } from '../shared/task.js';
import { KILL } from '../text/options.js';
import { Section } from './section.js';

export function Kill(): VNode {
  const task = useTask();
  return (
    <Section id="kill" title={KILL.title} about={KILL.about} task={task}>
      <div class="spread">
        <KillSwitch task={task} />
      </div>
    </Section>
  );
}
