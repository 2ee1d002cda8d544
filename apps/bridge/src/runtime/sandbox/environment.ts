// A list of what is harmless, since no list of secrets could be whole.
// biome-ignore format: a line for each kind
const HARMLESS = new RegExp(`^(${[
  "PATH", "PWD", "USER", "LOGNAME", "SHELL", "TZ", "LANG", "LANGUAGE", "LC_\\w+", "EDITOR", "VISUAL", "PAGER", "CI", "XDG_CONFIG_HOME",
  "TERM", "TERM_PROGRAM", "TERMINFO", "COLORTERM", "NO_COLOR", "FORCE_COLOR",
  "SSL_CERT_(FILE|DIR)", "NODE_EXTRA_CA_CERTS", "(CURL|REQUESTS)_CA_BUNDLE", "GIT_SSL_CAINFO",
  "GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)", "EMAIL", "GIT_CONFIG_(SYSTEM|NOSYSTEM)",
  "(JAVA|ANDROID|RUSTUP|VOLTA|PNPM)_HOME", "(NVM|FNM|SDKMAN|ASDF|ASDF_DATA|MISE_DATA)_DIR", "(PYENV|RBENV|DOTNET)_ROOT", "GOROOT", "CONDA_PREFIX",
  "CC", "CXX", "(LD_LIBRARY|PKG_CONFIG|NODE|PLAYWRIGHT_BROWSERS)_PATH", "NODE_ENV",
].join("|")})$`);

/** The part of the user's variables that a sandbox gets. */
export function harmlessOf(env: NodeJS.ProcessEnv, granted: string[], more?: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => HARMLESS.test(name) || granted.includes(name) || more?.test(name)),
  );
}
