import { type Call, type Contender, findRef, timed } from '../contender.js';
import { formEntry } from '../pages.js';
import { countTokens, type Recorder } from '../results.js';
import { type Row, verify } from './row.js';

const REPEATS = 10;

const readText = ({ dialect }: Contender): Call => dialect.text?.() ?? dialect.snapshot();
const readControls = ({ dialect }: Contender): Call => dialect.controls?.() ?? dialect.snapshot();

/** Navigate, snapshot, four fills, select, check, submit, read. */
export const flow: Row = async ({ site, results, interleave }) => {
  const time = results.measure('Ten-call form flow', 'ms', { goal: 2 });
  const tokens = results.measure('Ten-call form flow', 'tokens', { goal: 1.5 });
  await interleave(30, [time], async (contender, { seed, isWarmUp }) => {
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
  const click = results.measure('Click', 'ms', { goal: 2 });
  const fill = results.measure('Fill', 'ms', { goal: 2 });
  const screenshot = results.measure('Screenshot', 'ms');
  await interleave(10, [click, fill, screenshot], async (contender, { seed, isWarmUp, needs }) => {
    const { dialect } = contender;
    await timed(contender, dialect.navigate(site.url(`/widgets?${seed}`)));
    const { text: page } = await timed(contender, readControls(contender));
    const button = findRef(contender, page, 'button', 'Add one');
    const field = findRef(contender, page, 'textbox', 'Note');
    const samples: [Recorder, number][] = [];
    async function sample(recorder: Recorder, call: Call): Promise<void> {
      if (needs(recorder)) samples.push([recorder, (await timed(contender, call)).ms]);
    }
    for (let count = 1; count <= REPEATS && (needs(click) || needs(fill)); count++) {
      await sample(click, dialect.click(button));
      await sample(fill, dialect.fill(field, `note number ${count}`));
      const { text } = await timed(contender, readText(contender));
      verify(!needs(click) || text.includes(`Clicked ${count} times.`), `click ${count} took effect`);
      verify(!needs(fill) || text.includes(`Noted note number ${count}.`), `fill ${count} took effect`);
    }
    for (let count = 0; count < 3; count++) await sample(screenshot, dialect.screenshot());
    if (!isWarmUp) for (const [record, ms] of samples) record(contender.id, ms);
  });
};
