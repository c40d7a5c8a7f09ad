/** A bot's settings as the server gives them, as a form holds them, and what changed between. */

import type { Localised } from "../../protocol/http";
import { linesOf } from "../knowledge/format";

export const LANGUAGES = ["en", "zh"] as const;

interface Plain {
  subject: string;
  persona: string;
  language: string;
  model: string;
  offTopic: string;
  guestOffTopic: string;
  sequential: boolean;
}

export interface BotView extends Plain {
  id: string;
  builtIn: boolean;
  published: boolean;
  name: Localised<string>;
  greeting: Localised<string>;
  suggestions: Localised<string[]>;
  fallback: Localised<string> | null;
  sensitiveWordCount: number;
}

export type TextField = "name" | "greeting" | "suggestions" | "fallback";
export type Form = Plain & Record<TextField, Localised<string>>;
export type Field = keyof Form;

export function formOf(bot: BotView): Form {
  const { subject, persona, language, model, offTopic, guestOffTopic, sequential } = bot;
  return {
    name: { ...bot.name },
    greeting: { ...bot.greeting },
    suggestions: { en: bot.suggestions.en.join("\n"), zh: bot.suggestions.zh.join("\n") },
    fallback: { en: "", zh: "", ...bot.fallback },
    ...{ subject, persona, language, model, offTopic, guestOffTopic, sequential },
  };
}

export function differing(one: Form, other: Form): Field[] {
  const fields = Object.keys(one) as Field[];
  return fields.filter((field) => JSON.stringify(one[field]) !== JSON.stringify(other[field]));
}

/** Only those fields, so that another admin's changes stand. A default is sent as null. */
export function changeOf(form: Form, fields: Field[], defaults: Form): object {
  const sent = (field: Field) => {
    const [value, usual] = [form[field], defaults[field]];
    if (typeof value !== "object" || typeof usual !== "object")
      return value === usual ? null : value;
    const own = (text: string) => (field === "suggestions" ? linesOf(text) : text);
    return Object.fromEntries(
      LANGUAGES.map((each) => [each, value[each] === usual[each] ? null : own(value[each])]),
    );
  };
  return Object.fromEntries(fields.map((field) => [field, sent(field)]));
}

/** What was typed and not saved, by bot. It is still there after a visit to another screen. */
export const unsaved = new Map<string, Partial<Form>>();
