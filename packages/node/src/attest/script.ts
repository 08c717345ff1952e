import { realpathSync, statSync } from 'node:fs';
import { resolve, win32 } from 'node:path';
import { sha256 } from './sha256.js';

/** How to find the script on one interpreter's command line. */
interface Grammar {
  image: RegExp;
  /** Options that give the program's text. */
  inline?: RegExp;
  /** Options that name the program without a path. */
  module?: RegExp;
  /** The files, relative to the working folder, in which such a module is looked for first. */
  moduleFiles?(name: string): string[];
  /** Splits one-letter options from a value that is joined to them. */
  joined?: RegExp;
  /** Options that run other code first. */
  preload?: RegExp;
  /** Other options whose value is the next argument. */
  valued?: RegExp;
  /** Words that come before the script. */
  verb?: RegExp;
}

const GRAMMARS: readonly Grammar[] = [
  {
    image: /^(node|nodejs|bun|deno)$/,
    inline: /^(-e|-p|-pe|--eval|--print|eval)$/,
    preload: /^(-r|--require|--import|--preload|--(experimental-)?loader)$/,
    valued:
      /^(-C|--conditions|--input-type|--title|--env-file(-if-exists)?|--disable-warning|--watch-path|--allow-fs-\w+|--[\w-]*config(-file)?|--import-map|--experimental-policy|--tls-keylog|--redirect-warnings|--snapshot-blob|--localstorage-file|--test-reporter(-destination)?)$/,
    verb: /^run$/,
  },
  {
    image: /^(python|pythonw|pypy)$/,
    inline: /^-[a-zA-Z]*c$/,
    module: /^-[a-zA-Z]*m$/,
    moduleFiles: (name) => ['/__main__.py', '.py'].map((ending) => name.replaceAll('.', '/') + ending),
    joined: /^(-[a-zA-Z]*?[cmWX])(.+)$/s,
    valued: /^-[a-zA-Z]*[WX]$/,
  },
  {
    image: /^(sh|bash|dash|ash|zsh|ksh|mksh|csh|tcsh|fish|nu|busybox)$/,
    inline: /^-[a-z]*c[a-z]*$/,
    valued: /^([-+][a-z]*[oO]|--rcfile|--init-file)$/,
  },
  { image: /^(cmd|powershell|pwsh)$/, inline: /^(\/[ck]|-c|-command|-encodedcommand)$/i },
  { image: /^(ruby|perl|php|lua|luajit|tclsh|osascript)$/, inline: /^-[eE]$/, preload: /^-r$/ },
  { image: /^(java|javaw|dotnet|mono)$/, module: /^(-m|--module)$/, valued: /^(-cp|-classpath|--class-path)$/ },
];

/** `/usr/bin/python3.12` and `C:\Python\Python.exe` are both `python`. */
const familyName = (path: string): string =>
  win32
    .basename(path)
    .toLowerCase()
    .replace(/\.exe$/, '')
    .replace(/-?\d[\d.]{0,20}t?$/, '');

const grammarOf = (path: string): Grammar | undefined => GRAMMARS.find(({ image }) => image.test(familyName(path)));

export const isInterpreter = (path: string): boolean => grammarOf(path) !== undefined;

/** A command line can hold secrets, so what is stored and shown is its digest. */
const digestOf = (words: readonly string[]): string => sha256(JSON.stringify(words)).slice(0, 32);

function findFile(name: string, folders: readonly string[]): string | undefined {
  for (const folder of folders) {
    try {
      const path = realpathSync(resolve(folder, name));
      if (statSync(path).isFile()) return path;
    } catch {
      // It is not in this folder.
    }
  }
  return undefined;
}

/**
 * Names what an interpreter runs: a file's real path, a module, a process title, or a digest of the command. A bare
 * interpreter has no name. `folders` are where a relative path may start from, the likeliest first.
 */
export function scriptOf(image: string, argv: readonly string[], folders: readonly string[]): string | undefined {
  const grammar = grammarOf(image);
  const [command = '', ...words] = argv;
  if (!grammar) return undefined;
  // Setting a title overwrites the whole command line. A login shell's name starts with a dash.
  if (words.every((word) => word === '')) {
    return command === '' || isInterpreter(command.replace(/^-/, '')) ? undefined : `titled ${command.slice(0, 200)}`;
  }

  const preloads: string[] = [];
  const named = (script: string): string => (preloads.length ? `${script} preloading ${digestOf(preloads)}` : script);
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const [, option = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? grammar.joined?.exec(word) ?? [];
    const value = (): string => attached ?? words[++at] ?? '';
    if (word === '-') return undefined;
    if (grammar.inline?.test(option)) return named(`inline ${digestOf(words.slice(at))}`);
    if (grammar.module?.test(option)) {
      // Every project has its own `python -m main`.
      const name = value();
      const file = grammar
        .moduleFiles?.(name)
        .map((path) => findFile(path, folders))
        .find(Boolean);
      return named(file ?? `module ${name.slice(0, 200)}`);
    }
    if (grammar.preload?.test(option)) preloads.push(value());
    else if (grammar.valued?.test(option)) value();
    else if (!word.startsWith('-') && !grammar.verb?.test(word)) {
      // What is not a file may be the value of an unknown option, and then only the whole command tells scripts apart.
      return named(findFile(word, folders) ?? `command ${digestOf([folders[0] ?? '', ...words])}`);
    }
  }
  return undefined;
}
