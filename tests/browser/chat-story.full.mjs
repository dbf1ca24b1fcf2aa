import { opencode, toolName } from "../support/opencode.mjs";
import { tellStories } from "./chat-story.mjs";

tellStories("opencode acp", opencode, toolName);
