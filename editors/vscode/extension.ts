// Starts `railyard lsp`, which does all the rest, colouring included.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES = ["relay", "trainzscript", "railscript", "syntrax"];

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("railyard").get("path", "railyard");
  const fileEvents = workspace.createFileSystemWatcher("**/*.{toml,relay,rl,gs,rail,syntrax}");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  const client = new LanguageClient(
    "railyard",
    "Railyard",
    { command, args: ["lsp"] },
    { documentSelector, synchronize: { fileEvents } },
  );
  context.subscriptions.push(fileEvents, client);
  await client.start();
}
