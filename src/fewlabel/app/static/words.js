// The page's phrases in the server's language, and how figures are written.

let phrases = {};

export function learnPhrases(found) {
  phrases = found.phrases;
  document.documentElement.lang = found.language;
}

/** A phrase, which must be a literal so that the catalogs find it, with its values. */
export function _(text, values = {}) {
  return (phrases[text] ?? text).replace(/\{(\w+)\}/g, (_match, name) => values[name]);
}

export const count = (number) => number.toLocaleString("en");

/** Nearly all is not rounded up to all. */
export function percent(share) {
  const isNearlyAll = share >= 0.995 && share < 1;
  return `${isNearlyAll ? Math.floor(1000 * share) / 10 : Math.round(100 * share)}%`;
}

export const amount = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

/** Text as it is compared: without regard to case or width. */
export const folded = (text) => text.normalize("NFKC").trim().toLowerCase();

/** A typed number, or null. A comma is a decimal mark, unless it groups thousands. */
export function typedNumber(text) {
  const plain = folded(text);
  const isGrouped = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain);
  const number = Number(isGrouped ? plain.replaceAll(",", "") : plain.replace(",", "."));
  return plain && Number.isFinite(number) ? number : null;
}
