// Draws the growth of the process, from the benchmark's samples, as panels side by side.

const [PANEL, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 280, 56, 24, 44, 44];

const text = (left, level, words, more = '') => `<text x="${left}" y="${level}" ${more}>${words}</text>`;

/** Each series has a name, a colour, and the process's growth in MiB after each round. */
function panel({ title, unit, series }, index) {
  const rounds = series[0].growth.length;
  const top = Math.ceil(Math.max(...series.flatMap(({ growth }) => growth)) / 1024) * 1024;
  const x = (round) => (index * PANEL + LEFT + ((PANEL - LEFT - RIGHT) * round) / rounds).toFixed(1);
  const y = (mib) => (HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * Math.max(0, mib)) / top).toFixed(1);
  const parts = [
    text(x(0), 22, title, 'font-weight="600"'),
    text(x(rounds / 2), HEIGHT - 8, unit, 'text-anchor="middle"'),
  ];
  for (let mib = 0; mib <= top; mib += 1024) {
    parts.push(
      `<path d="M${x(0)} ${y(mib)}H${x(rounds)}" stroke="#ddd"/>`,
      text(x(0) - 8, y(mib), `${mib / 1024} GiB`, 'dy="4" text-anchor="end"'),
    );
  }
  for (let round = 0; round <= rounds; round += rounds / 6)
    parts.push(text(x(round), HEIGHT - BOTTOM + 18, round, 'text-anchor="middle"'));
  for (const { name, colour, growth } of series) {
    const [points, most] = [[0, ...growth].map((mib, round) => `${x(round)},${y(mib)}`).join(' '), Math.max(...growth)];
    const left = most > top / 2 ? x(0.8 * rounds) : x(rounds);
    parts.push(`<polyline points="${points}" fill="none" stroke="${colour}" stroke-width="2.5"/>`);
    parts.push(
      text(
        left,
        y(most > top / 2 ? 0.85 * most : most),
        `${name}: ${most} MiB`,
        `dy="-8" text-anchor="end" fill="${colour}" font-weight="600"`,
      ),
    );
  }
  return parts.join('\n');
}

module.exports = function chart(panels) {
  const width = PANEL * panels.length;
  const parts = [`<rect width="${width}" height="${HEIGHT}" fill="#fff"/>`, ...panels.map(panel)];
  const style = 'font-family="sans-serif" font-size="13" fill="#333"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${HEIGHT}" width="${width}" ${style}>\n${parts.join('\n')}\n</svg>\n`;
};
