[(region) (block) (dictionary) (metadata)] @fold
