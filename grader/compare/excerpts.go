package compare

// Excerpts returns two texts as a Difference shows its values: masked, and cut to where they differ.
func Excerpts(recorded, replayed string) (string, string) {
	return (&Difference{recorded: recorded, replayed: replayed}).Values()
}
