import { inBothLanguages } from "../../text/words";
import { en } from "./en";
import { zh } from "./zh";

export const deskWords = inBothLanguages(en, zh);
