// Draws memory over the dropping loop, from the benchmark's samples.

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 280, 70, 190, 44, 44];

/** Each series has a name, a colour, and the process's growth in MiB after each buffer. */
module.exports = function chart(series) {
  const rounds = series[0].growth.length;
  const top = Math.ceil(Math.max(...series.flatMap(({ growth }) => growth)) / 1024) * 1024;
  const x = (round) => (LEFT + ((WIDTH - LEFT - RIGHT) * round) / rounds).toFixed(1);
  const y = (mib) => (HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * mib) / top).toFixed(1);
  const text = (left, level, words, more = '') => `<text x="${left}" y="${level}" ${more}>${words}</text>`;
  const parts = [
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text(LEFT, 22, 'Growth of the process while a synchronous loop drops 64 MiB buffers', 'font-weight="600"'),
    text(x(rounds / 2), HEIGHT - 8, 'buffers dropped', 'text-anchor="middle"'),
  ];
  for (let mib = 0; mib <= top; mib += 1024) {
    parts.push(
      `<path d="M${x(0)} ${y(mib)}H${x(rounds)}" stroke="#ddd"/>`,
      text(LEFT - 8, y(mib), `${mib / 1024} GiB`, 'dy="4" text-anchor="end"'),
    );
  }
  for (let round = 0; round <= rounds; round += 10)
    parts.push(text(x(round), HEIGHT - BOTTOM + 18, round, 'text-anchor="middle"'));
  for (const { name, colour, growth } of series) {
    const points = [0, ...growth].map((mib, round) => `${x(round)},${y(mib)}`).join(' ');
    parts.push(`<polyline points="${points}" fill="none" stroke="${colour}" stroke-width="2.5"/>`);
    parts.push(
      text(
        x(rounds),
        y(growth.at(-1)),
        `${name}: ${Math.max(...growth)} MiB`,
        `dx="8" dy="4" fill="${colour}" font-weight="600"`,
      ),
    );
  }
  const style = 'font-family="sans-serif" font-size="13" fill="#333"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" ${style}>\n${parts.join('\n')}\n</svg>\n`;
};
