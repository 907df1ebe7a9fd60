// The two codes are EX_TEMPFAIL and EX_NOPERM of sysexits.h, which neither browser CLI uses.

export const STILL_WAITING = 75;
export const BLOCKED = 77;
/** As for any wrong use of `captcha-gate`. */
export const FAILED = 2;
