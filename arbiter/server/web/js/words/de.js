import { playing } from "./de/playing.js";
import { watching } from "./de/watching.js";

export const de = { ...watching, ...playing };
