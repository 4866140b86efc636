/** Reads profile files. It uses no DOM, so it also runs in a worker. */

import initializeModule, { ProfileReader } from "./generated/costgraph_web_readers.js";
import { getTimeZoneFile } from "./time-zone.js";
import type { ProfileData } from "./types.js";

/** A column is identified by its heading, or as `column N`, counted from 1. */
export interface ReadOptions {
  /** Names the input in error messages. The default is the name of a `File`. */
  name?: string;
  /** The WHATWG label of the encoding of text that has no byte order mark. The default is UTF-8. */
  encoding?: string;
  /** The column of a table that holds x. */
  xColumn?: string;
  /** The column of a long table that holds the names of the centres. */
  nameColumn?: string;
  /** The columns of a table that hold costs. */
  valueColumns?: readonly string[];
  /** The time zone of a table's dates that have no UTC offset: an IANA name, or `local`. The default is `UTC`. */
  timeZone?: string;
  /** What an empty cell beside filled ones means. The default is `zero`, or `hold` for unaligned series. */
  missing?: "zero" | "hold" | "gap";
  /** Whether the headings and row labels of a table are plain names, never totals, ids or units. */
  literal?: boolean;
}

export interface ProfileFile {
  /** The argument of `Graph.load`. */
  data: ProfileData;
  /** The format that was detected from the content, such as `hp` or `csv`. */
  format: string;
  /** Problems with the input. If it is damaged, `data` holds the samples before the damage. */
  warnings: string[];
  /** How the input was interpreted, where its format leaves a choice. */
  notes: string[];
}

/** The readers' messages name the options of the command line. */
const OPTION_NAMES: Record<string, keyof ReadOptions> = {
  "--encoding": "encoding",
  "--x-column": "xColumn",
  "--name-column": "nameColumn",
  "--value-column": "valueColumns",
  "--time-zone": "timeZone",
  "--missing": "missing",
  "--literal": "literal",
};

function renameOptions(message: string): string {
  return message.replaceAll(/(?<= )--[a-z-]+/g, (flag) => {
    const name = OPTION_NAMES[flag];
    return name ? `options.${name}` : flag;
  });
}

let modulePromise: Promise<unknown> | undefined;

/** Reads a profile in any supported format, with or without gzip. Rejects if no sample is readable. */
export async function readProfile(input: Blob | BufferSource, options: ReadOptions = {}): Promise<ProfileFile> {
  if (!(input instanceof Blob || input instanceof ArrayBuffer || ArrayBuffer.isView(input))) {
    throw new TypeError("input must be a File, Blob, ArrayBuffer or typed array");
  }
  const defaultName = input instanceof File ? input.name : "input";
  const { name = defaultName, encoding, xColumn, nameColumn, valueColumns = [], timeZone, ...rest } = options;
  const { missing, literal = false, ...unknown } = rest;
  for (const key of Object.keys(unknown)) throw new TypeError(`options.${key} is not a known option`);
  for (const [key, value] of Object.entries({ name, encoding, xColumn, nameColumn })) {
    if (value !== undefined && typeof value !== "string") throw new TypeError(`options.${key} must be a string`);
  }
  if (!Array.isArray(valueColumns) || valueColumns.some((column) => typeof column !== "string")) {
    throw new TypeError("options.valueColumns must be an array of strings");
  }
  if (![undefined, "zero", "hold", "gap"].includes(missing)) {
    throw new TypeError('options.missing must be "zero", "hold" or "gap"');
  }
  if (typeof literal !== "boolean") throw new TypeError("options.literal must be a boolean");

  modulePromise ??= initializeModule().catch((error: unknown) => {
    modulePromise = undefined;
    throw error;
  });
  await modulePromise;
  const zoneFile = getTimeZoneFile(timeZone);
  const reader = new ProfileReader(name, encoding, xColumn, nameColumn, valueColumns, zoneFile, missing, literal);
  const chunks = (input instanceof Blob ? input : new Blob([input])).stream().getReader();
  try {
    for (;;) {
      const { done, value } = await chunks.read();
      if (done || !reader.feed(value)) break;
    }
    const file = reader.finish() as ProfileFile;
    return { ...file, warnings: file.warnings.map(renameOptions), notes: file.notes.map(renameOptions) };
  } catch (error) {
    // The message of a `DOMException`, which reading a `Blob` can throw, is read-only.
    if (error instanceof Error && !(error instanceof DOMException)) error.message = renameOptions(error.message);
    throw error;
  } finally {
    reader.free();
    await chunks.cancel();
  }
}
