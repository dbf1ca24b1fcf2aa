import { tellStories } from "./chat-story.mjs";

tellStories("the built-in loop");
