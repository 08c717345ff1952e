import { browserTools, type ListedTool, type Policy } from '@genkan/core';
import { isToolEnabled, type ToolOffer } from '@genkan/core/protocol';

/**
 * The tools to list: the broker's own that some browser serves, then those that only an extension defines, less what
 * policy disables. Until a browser says what it serves, policy alone decides.
 */
export function availableTools(own: readonly ListedTool[], offers: readonly ToolOffer[], policy: Policy): ListedTool[] {
  const served = new Set(offers.flatMap(({ enabled }) => enabled));
  const tools = new Map(
    own.filter(({ name }) => served.size === 0 || served.has(name)).map((tool) => [tool.name, tool]),
  );
  for (const tool of offers.flatMap(({ custom }) => custom)) {
    if (!tools.has(tool.name) && !browserTools.some(({ name }) => name === tool.name)) tools.set(tool.name, tool);
  }
  return [...tools.values()].filter(({ name }) => isToolEnabled(policy, name));
}
