/** Unlike `Number`, it takes no empty text, hexadecimal or "Infinity". */
export function isDecimal(text: string): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
}
