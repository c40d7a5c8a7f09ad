/** The few newer functions that the client calls, for WeChat's WebViews. */

function supply(owner: object, name: string, value: unknown): void {
  if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true });
}

supply(Array.prototype, "at", function (this: unknown[], index: number) {
  return this[index < 0 ? this.length + index : index];
});

supply(Object, "hasOwn", (owner: object, key: string) =>
  Object.prototype.hasOwnProperty.call(owner, key),
);

supply(AbortSignal, "timeout", (milliseconds: number) => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
});
