import { GENKAN } from './genkan.js';
import { type Comparison, formatRatio } from './report.js';

const COLOURS = ['#1f6f54', '#8fc7b1'];
const [WIDTH, LEFT, RIGHT, TOP, ROW, BAR] = [860, 340, 60, 70, 40, 13];

/** A bar for each back end in each row: how many times less than the best peer Genkan takes. */
export function toSvg(comparisons: Comparison[]): string {
  const ids = Object.keys(GENKAN);
  const most = Math.max(2, ...comparisons.flatMap(({ ratios, goal = 0 }) => [goal, ...Object.values(ratios)]));
  const x = (ratio: number): number => Math.round(LEFT + (ratio / most) * (WIDTH - LEFT - RIGHT));
  const height = TOP + comparisons.length * ROW + 30;
  const rows = comparisons.flatMap(({ label, peer, ratios }, row) => {
    const y = TOP + row * ROW;
    const bars = ids.flatMap((id, index) => {
      const [ratio, top] = [ratios[id], y + index * (BAR + 1)];
      if (ratio === undefined) return [];
      return [
        `<rect x="${LEFT}" y="${top}" width="${x(ratio) - LEFT}" height="${BAR}" fill="${COLOURS[index]}"/>`,
        `<text x="${Math.max(x(ratio), x(1)) + 5}" y="${top + 11}" font-size="11">${formatRatio(ratio)}</text>`,
      ];
    });
    return [
      `<text x="${LEFT - 10}" y="${y + 11}" text-anchor="end">${label}</text>`,
      `<text x="${LEFT - 10}" y="${y + 25}" text-anchor="end" font-size="11" fill="#667">against ${peer}</text>`,
      ...bars,
    ];
  });
  const legend = ids.map(
    (id, index) =>
      `<rect x="${LEFT + index * 140}" y="41" width="12" height="12" fill="${COLOURS[index]}"/><text x="${LEFT + index * 140 + 18}" y="52">${id}</text>`,
  );
  const title = 'The best peer’s figure divided by Genkan’s (longer is better)';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="system-ui, sans-serif" font-size="13" fill="#222" role="img">`,
    `<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="${WIDTH / 2}" y="24" text-anchor="middle" font-size="15" font-weight="600">${title}</text>`,
    ...legend,
    ...rows,
    `<path d="M${x(1)} ${TOP - 6}V${height - 30}" stroke="#b3402a" stroke-dasharray="4 3"/>`,
    `<text x="${x(1)}" y="${height - 14}" text-anchor="middle" font-size="11" fill="#b3402a">best peer</text>`,
    '</svg>\n',
  ].join('\n');
}
