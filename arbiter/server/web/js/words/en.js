import { playing } from "./en/playing.js";
import { watching } from "./en/watching.js";

export const en = { ...watching, ...playing };
