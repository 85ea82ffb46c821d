package formats

// RecognizeSource is Recognize within limits of the test's choice.
var RecognizeSource = recognize
