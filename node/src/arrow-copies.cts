// apache-arrow has one copy for import and one for require. Only CommonJS can load both in either build of this package.
export = [() => import("apache-arrow"), () => module.require("apache-arrow") as unknown];
