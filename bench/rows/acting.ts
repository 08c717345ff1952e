import { type Call, type Contender, findRef, timed } from '../contender.js';
import { formEntry } from '../pages.js';
import { countTokens } from '../results.js';
import { type Row, verify } from './row.js';

const REPEATS = 10;

const readText = ({ dialect }: Contender): Call => dialect.text?.() ?? dialect.snapshot();
const readControls = ({ dialect }: Contender): Call => dialect.controls?.() ?? dialect.snapshot();

/** Navigate, snapshot, four fills, select, check, submit, read. */
export const flow: Row = async ({ site, results, interleave }) => {
  const time = results.measure('Ten-call form flow', 'ms', { goal: 2 });
  const tokens = results.measure('Ten-call form flow', 'tokens', { goal: 1.5 });
  await interleave(15, async (contender, { seed, isWarmUp }) => {
    const { dialect } = contender;
    const { fields, country, receipt } = formEntry(seed);
    const replies: string[] = [];
    let total = 0;
    async function step(call: Call): Promise<string> {
      const { ms, text } = await timed(contender, call);
      total += ms;
      replies.push(text);
      return text;
    }
    await step(dialect.navigate(site.url(`/form?${seed}`)));
    const form = await step(readControls(contender));
    const ref = (role: string, name: string): string => findRef(contender, form, role, name);
    for (const [name, value] of Object.entries(fields)) await step(dialect.fill(ref('textbox', name), value));
    await step(dialect.select(ref('combobox', 'Country'), country));
    await step((dialect.check ?? dialect.click)(ref('checkbox', 'Accept the terms')));
    await step(dialect.click(ref('button', 'Place order')));
    const outcome = await step(readText(contender));
    verify(outcome.includes(receipt), `the page shows "${receipt}", but it was ${outcome.slice(0, 300)}`);
    if (isWarmUp) return;
    time(contender.id, total);
    tokens(contender.id, countTokens(replies.join('\n')));
  });
};

/** Single clicks, fills and screenshots on a small page. */
export const actions: Row = async ({ site, results, interleave }) => {
  const rows = {
    click: results.measure('Click', 'ms', { goal: 2 }),
    fill: results.measure('Fill', 'ms', { goal: 2 }),
    screenshot: results.measure('Screenshot', 'ms'),
  };
  await interleave(5, async (contender, { seed, isWarmUp }) => {
    const { dialect } = contender;
    await timed(contender, dialect.navigate(site.url(`/widgets?${seed}`)));
    const { text: page } = await timed(contender, readControls(contender));
    const [button, field] = [
      findRef(contender, page, 'button', 'Add one'),
      findRef(contender, page, 'textbox', 'Note'),
    ];
    const samples: [keyof typeof rows, number][] = [];
    for (let count = 1; count <= REPEATS; count++) {
      samples.push(['click', (await timed(contender, dialect.click(button))).ms]);
      samples.push(['fill', (await timed(contender, dialect.fill(field, `note number ${count}`))).ms]);
      const { text } = await timed(contender, readText(contender));
      verify(
        text.includes(`Clicked ${count} times.`) && text.includes(`Noted note number ${count}.`),
        `step ${count} took effect`,
      );
    }
    for (let count = 0; count < 3; count++)
      samples.push(['screenshot', (await timed(contender, dialect.screenshot())).ms]);
    if (!isWarmUp) for (const [row, ms] of samples) rows[row](contender.id, ms);
  });
};
