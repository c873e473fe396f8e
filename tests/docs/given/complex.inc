// In each section:
array z = asarray({1.0 + 2i, -3i});
