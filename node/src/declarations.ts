/** A name that stands for a whole pipeline. */
export interface Recipe {
  name: string;
  dsl: string;
  description: string;
}

/** All that a pipeline can name, for editors. */
export interface Declarations {
  /** One entry for each direction, such as codec.csv.decode. */
  codecs: StepDeclaration[];
  steps: StepDeclaration[];
  functions: { name: string; aliases?: string[]; usage: string; summary: string }[];
}

export interface StepDeclaration {
  name: string;
  aliases?: string[];
  family?: string;
  usage: string;
  summary: string;
  help?: string;
  /** The memory class under the default arguments. */
  memory: "row_local" | "bounded_state" | "key_state" | "blocking";
  params: ParamDeclaration[];
  examples?: string[];
}

export interface ParamDeclaration {
  name: string;
  kind: string;
  help: string;
  default?: string;
  positional?: boolean;
  required?: boolean;
  variadic?: boolean;
  hidden?: boolean;
  aliases?: string[];
  enum?: string[];
  min?: string;
  max?: string;
}
