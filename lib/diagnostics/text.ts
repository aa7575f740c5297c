/** The lines of a table, indented, with the first column to the left and the rest to the right. */
export function tableLines(cells: readonly (readonly (string | number)[])[]): string[] {
  const rows = cells.map((row) => row.map(String));
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0));
  return rows.map((row) =>
    row.map((cell, column) => `  ${cell[column ? 'padStart' : 'padEnd'](widths[column])}`).join(''),
  );
}

/** An environment variable that is on, off or some other text. */
export function readSwitch(name: string): boolean | string {
  const value = process.env[name]?.trim() ?? '';
  return !/^(0|false|off|no|)$/i.test(value) && (/^(1|true|on|yes)$/i.test(value) || value);
}
