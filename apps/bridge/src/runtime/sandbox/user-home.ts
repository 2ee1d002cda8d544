// Paths from the user's home folder.

/** No sandbox of a thread can read these, unless one is granted by its own path. */
// biome-ignore format: a line for each kind
export const SECRETS = [
  ".ssh", ".gnupg", ".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".config/op", "Library/Keychains",
  ".aws", ".azure", ".config/gcloud", ".gsutil", ".boto", ".s3cfg", ".oci", ".config/doctl", ".config/hcloud", ".fly", ".wrangler",
  ".config/.wrangler", ".config/rclone", ".config/sops", ".kube", ".docker", ".config/containers", ".vault-token", ".terraformrc", ".terraform.d",
  ".netrc", ".git-credentials", ".config/git/credentials", ".config/gh", ".config/glab-cli", ".config/hub", ".pgpass", ".my.cnf",
  ".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml", ".gradle/gradle.properties",
  ".mozilla", ".config/mozilla", ".librewolf", ".zen", ".thunderbird", ".config/google-chrome", ".config/google-chrome-beta", ".config/google-chrome-unstable",
  ".config/chromium", ".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi", ".config/opera", "snap", ".var/app",
  ".cache/mozilla", ".cache/google-chrome", ".cache/chromium",
  "Library/Application Support/Google", "Library/Application Support/Chromium", "Library/Application Support/Firefox",
  "Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge", "Library/Application Support/Arc", "Library/Safari", "Library/Cookies",
  ".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".trestle",
];

/** A sandbox has one of its own for each of these folders, since what it wrote there would later run outside. */
// biome-ignore format: a line for each kind
export const CACHES = [
  ".cache", ".local/state", "Library/Caches",
  ".npm", ".node-gyp", ".pnpm-store", ".local/share/pnpm/store", ".yarn/berry", ".bun/install/cache",
  ".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository", ".gradle", ".nuget/packages", ".bundle/cache", ".pub-cache",
];

/** And for these files, which go with them. */
export const CACHE_LOCKS = [".cargo/.package-cache", ".cargo/.package-cache-mutate", ".cargo/.global-cache"];

/** Browsers for tests are large, and come from hosts that are no registry. The user's are there to read. */
export const SHARED_CACHES = [".cache/ms-playwright", ".cache/puppeteer", ".cache/Cypress"];
