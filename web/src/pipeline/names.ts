// A plan calls a codec codec.csv.decode or codec.csv.encode.

export const isReader = (op?: string): boolean => op?.endsWith(".decode") ?? false;
export const isWriter = (op?: string): boolean => op?.endsWith(".encode") ?? false;
export const isCodec = (op?: string): boolean => isReader(op) || isWriter(op);

/** Returns the pipe language's name for an operation or a codec. */
export const wordOf = (op: string): string => (isCodec(op) ? op.split(".")[1] : op);
