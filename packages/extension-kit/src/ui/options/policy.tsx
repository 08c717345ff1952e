import { POLICY_FIELDS, type Policy, type PolicyField } from '@genkan/core';
import { policySchema, relaxedFields } from '@genkan/core/protocol';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Changes } from '../shared/parts.js';
import { useScreen } from '../shared/screen.js';
import { useTask } from '../shared/task.js';
import { FIELDS } from '../text/common.js';
import { POLICY } from '../text/options.js';
import { History } from './history.js';
import { difference, writePolicy } from './policy-patch.js';
import { Section } from './section.js';

/** Trusted sites are edited with the other sites. */
const EDITED_HERE = POLICY_FIELDS.filter((field) => field !== 'trustedSites');

/** What the person has typed or ticked, kept as it is until it is applied. */
type Draft = Partial<Record<PolicyField, string | boolean>>;

function toDraft(value: Policy[PolicyField]): string | boolean {
  if (typeof value === 'number') return String(value / 1000);
  return Array.isArray(value) ? value.join('\n') : value;
}

function fromDraft(typed: string | boolean, like: Policy[PolicyField]): Policy[PolicyField] {
  if (typeof typed === 'boolean') return typed;
  if (typeof like === 'number') return Math.round(Number(typed) * 1000);
  return [...new Set(typed.split('\n').map((line) => line.trim()))].filter(Boolean);
}

interface FieldProps {
  field: PolicyField;
  typed: string | boolean;
  onEdit(typed: string | boolean): void;
}

function Field({ field, typed, onEdit }: FieldProps): VNode {
  const { t } = useScreen();
  const title = <span>{t(FIELDS[field])}</span>;
  if (typeof typed === 'boolean') {
    return (
      <label class="spread">
        {title}
        <input type="checkbox" name={field} checked={typed} onChange={(event) => onEdit(event.currentTarget.checked)} />
      </label>
    );
  }
  const schema = policySchema.shape[field];
  const control = {
    name: field,
    value: typed,
    onInput: (event: { currentTarget: { value: string } }) => onEdit(event.currentTarget.value),
  };
  if (schema.type === 'number') {
    const [min, max] = [schema.minValue, schema.maxValue].map((ms) => Number(ms) / 1000);
    return (
      <label class="spread">
        {title}
        <span class="controls">
          <input type="number" required step="any" min={min} max={max} {...control} />
          {t(POLICY.seconds)}
        </span>
      </label>
    );
  }
  return (
    <label class="field">
      {title}
      <textarea placeholder={t(POLICY.perLine)} spellcheck={false} {...control} />
    </label>
  );
}

export function PolicyEditor(): VNode {
  const { view, t } = useScreen();
  const { policy } = view;
  const task = useTask();
  const [draft, setDraft] = useState<Draft>({});
  const edits = Object.entries(draft).map(([field, typed]) => [field, fromDraft(typed, policy[field as PolicyField])]);
  const patch = difference(policy, Object.fromEntries(edits));
  const loosens = relaxedFields(policy, patch).length > 0;
  const apply = async (): Promise<void> => {
    await writePolicy(policy, patch);
    setDraft({});
  };
  return (
    <Section id="policy" title={POLICY.title} about={POLICY.about}>
      <form class="stack" onSubmit={task.submit(apply)}>
        <div class="rows">
          {EDITED_HERE.map((field) => (
            <Field
              key={field}
              field={field}
              typed={draft[field] ?? toDraft(policy[field])}
              onEdit={(typed) => setDraft((before) => ({ ...before, [field]: typed }))}
            />
          ))}
        </div>
        {Object.keys(patch).length > 0 && (
          <div class="card review">
            <h3 class={loosens ? 'caution' : undefined} aria-live="polite">
              {t(loosens ? POLICY.loosens : POLICY.tightens)}
            </h3>
            <Changes policy={patch} />
            <div class="controls">
              <button type="submit" class="primary" data-action="policy-apply" aria-disabled={task.busy}>
                {t(POLICY.apply)}
              </button>
              <button type="button" data-action="policy-discard" onClick={() => setDraft({})}>
                {t(POLICY.discard)}
              </button>
            </div>
            {task.failure}
          </div>
        )}
      </form>
      <History />
    </Section>
  );
}
