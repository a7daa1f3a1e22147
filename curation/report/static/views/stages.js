// How far a line has come, as the server numbers it. After these two, there is a stage for each config.

export const UNTIMED = 0;
export const TIMED = 1;
export const FIRST_CLIP_STAGE = 2;
