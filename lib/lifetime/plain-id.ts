// An id as messages and the public typings see it. The addon takes only the branded one of `natives.ts`.

export type Id = number;
