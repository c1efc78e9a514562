// Between the text in the Select box and the conditions in the address.

const quoted = /"((?:[^"\\]|\\.)*)"|(?<![^\s=])'([^']*)'/g;
const operator = /[=!<>]=|[=<>]/;
const word = new RegExp(String.raw`(?:${quoted.source}|\[[^\]]*\]|[^\s=<>!]|!(?!=))+`);
const token = new RegExp(String.raw`(?<space>\s*)(?:(?<operator>${operator.source})|(?<word>${word.source}))`, "g");

/**
 * Splits at spaces, but for those within quotes or a list, or around an operator.
 * @param {string} text
 */
export function conditionsOf(text) {
  const tokens = [...text.matchAll(token)].map((match) => match.groups ?? {});
  /** @type {string[]} */
  const conditions = [];
  for (const [i, { space, operator, word }] of tokens.entries()) {
    // In "a!= b=1", b starts a condition of its own.
    const isValue = tokens[i - 1]?.operator && !tokens[i + 1]?.operator;
    if (i === 0 || (word && space && !isValue)) conditions.push("");
    conditions[conditions.length - 1] += operator?.replace("==", "=") ?? unquote(word);
  }
  return conditions;
}

/** @param {string} text */
function unquote(text) {
  return text.replace(quoted, (_, double, single) => single ?? double.replace(/\\(.)/g, "$1"));
}

/** @param {string[]} conditions */
export function textOf(conditions) {
  return conditions.map((condition) => (/[\s"']|==/.test(condition) ? JSON.stringify(condition) : condition)).join(" ");
}
