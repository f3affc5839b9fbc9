// The server's refusals, in the page's own words and language.

import { Refusal, messageOf } from "./api.js";
import { words } from "./words.js";

/** Goes by the message where one code stands for several causes, and else by the code. @param {unknown} error */
export function refusalText(error) {
  const message = messageOf(error);
  if (!(error instanceof Refusal)) return message;
  for (const [pattern, text] of words.rewordings) {
    const found = pattern.exec(message);
    if (found) return text.replace("$1", () => found[1]);
  }
  const general = words.refusals[error.code];
  const [, reason = ""] = words.illegalities.find(([pattern]) => pattern.test(message)) ?? [];
  return general ? `${general} ${reason}`.trim() : message;
}

/** For a form, which shows the message of what it catches. @param {unknown} error @returns {never} */
export function reword(error) {
  throw new Error(refusalText(error));
}
