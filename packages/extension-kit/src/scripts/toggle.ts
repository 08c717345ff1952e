/** Whether the person has turned on "Allow User Scripts". Without it the API is missing, or throws. */
export function mayUseUserScripts(): boolean {
  try {
    chrome.userScripts.getWorldConfigurations().catch(() => {});
    return true;
  } catch {
    return false;
  }
}
