import type { HttpError } from "../../protocol/http";
import { userWords } from "./words";

export type Role = "admin" | "staff" | "member" | "guest";

export interface User {
  userId: string;
  role: Role;
  displayName: string;
  mobile: string | null;
  email: string | null;
  disabled: boolean;
  hasPassword: boolean;
  /** Only in the reply to the change that made it. */
  link?: string;
}

export interface UserPage {
  users: User[];
  total: number;
  counts: Record<Role, number>;
}

export function pathOf({ userId }: User): string {
  return `users/${encodeURIComponent(userId)}`;
}

/** Staff who have not used their link yet, or whose password was reset. */
export function isInvited({ role, hasPassword }: User): boolean {
  return !hasPassword && (role === "admin" || role === "staff");
}

export function explainRefusal({ message }: HttpError): string | undefined {
  const { refusals } = userWords.value;
  const known: [RegExp, string][] = [
    [/^Another user has|^That id belongs/, refusals.taken],
    [/^An id is/, refusals.badId],
    [/is not a phone number\.$/, refusals.badMobile],
    [/is not an e-mail address\.$/, refusals.badEmail],
    [/^A name cannot/, refusals.noName],
    [/ is the last admin\./, refusals.lastAdmin],
    [/^There is no user/, refusals.gone],
  ];
  return known.find(([pattern]) => pattern.test(message))?.[1];
}
