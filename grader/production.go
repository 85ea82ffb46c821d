package grader

// Production is production traffic as counts. It holds no address, query string or identifier.
type Production struct {
	Days []ProductionDay `json:"days" validate:"max=10000,dive"`
}

// ProductionDay is what one log held for one day.
type ProductionDay struct {
	Day string `json:"day" validate:"datetime=2006-01-02"` // in UTC
	// Log tells apart the logs of one day. It is the same when a log is sent again, also after it
	// has grown or been compressed, so the later counts replace the earlier ones.
	Log string `json:"log" validate:"required,max=64,name"`
	// NotHTTP counts the lines that were no request.
	NotHTTP int64             `json:"not_http,omitzero" validate:"gte=0,lte=1000000000000"`
	Calls   []ProductionCalls `json:"calls" validate:"dive"`
}

// ProductionCalls counts the calls to one endpoint that got one status.
type ProductionCalls struct {
	Method string `json:"method" validate:"required,max=20,name"`
	// Path is a template, or a path with its identifiers folded.
	Path   string `json:"path" validate:"required,max=1000,line"`
	Status int    `json:"status" validate:"gte=0,lte=999"`
	Count  int64  `json:"count" validate:"gte=1,lte=1000000000"`
}
