const CODES = [
  "null",
  "short_buffer",
  "invalid",
  "not_found",
  "late",
  "full",
  "damaged",
  "version",
  "panic",
  "io",
] as const;

export type ErrorCode = (typeof CODES)[number];

/** A call that failed, and changed nothing. A command that the world refuses when it runs is a `rejected` fact instead. */
export class FarfieldError extends Error {
  override readonly name = "FarfieldError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function errorOf(result: number, message: string): FarfieldError {
  return new FarfieldError(CODES[-result - 1] ?? "version", message);
}

/** A whole number from 0 to `most`, rounded down. */
export function whole(value: number, name: string, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === "number" && value >= 0 && value <= most) return Math.floor(value);
  throw new FarfieldError("invalid", `${name} must be a number from 0 to ${most}, not ${JSON.stringify(`${value}`)}`);
}
