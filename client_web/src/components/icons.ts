/** Stroked paths on a 24 by 24 grid. */
export const ICONS = {
  alert: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4.5v5m0 3.5v.3",
  back: "m15 5-7 7 7 7",
  book: "M12 7c-2-2-5-2-9-2v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2zm0 0v13",
  bot: "M8 8h8a4 4 0 0 1 4 4v3a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4v-3a4 4 0 0 1 4-4zm4 0V4m-3 8.5v2m6-2v2",
  close: "m6 6 12 12M18 6 6 18",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5M13.5 5l-3 14",
  down: "M12 5v14m-6-6 6 6 6-6",
  forward: "m9 6 6 6-6 6",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM5 20c1-3 3-5 7-5s6 2 7 5",
  plus: "M12 5v14M5 12h14",
  signIn: "M14 4h4a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2h-4M4 12h11m-4-4 4 4-4 4",
  signOut: "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4m0-8h11m-4-4 4 4-4 4",
  spark: "M12 3c1 6 3 8 9 9-6 1-8 3-9 9-1-6-3-8-9-9 6-1 8-3 9-9z",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zm0-5v1.5m0 15V21m9-9h-1.5m-15 0H3m2.6-6.4 1 1m10.8 10.8 1 1m0-12.8-1 1M6.6 17.4l-1 1",
  up: "M12 19V5m-6 6 6-6 6 6",
};

export type IconName = keyof typeof ICONS;
