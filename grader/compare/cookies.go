package compare

// A session may start with a redirect or a GET. No rule excuses a value that is handed out so, but
// its cookie still tells one caller's requests from another's.

// longCookies returns the cookies that a response sets and that could name a session.
func (r *Run) longCookies(h *head) (found []leaf) {
	for _, l := range r.handedOut(h) {
		if l.at.key == cookieKey && len(l.text) >= minRandomLength {
			found = append(found, l)
		}
	}
	return found
}

func (r *Run) noteCookies(i int, h *head) {
	for _, l := range r.longCookies(h) {
		if r.setterOf(l) == NoPartner {
			r.cookies[r.hash(0, l.text)] = int32(i)
		}
	}
}

// setterOf returns the call that set the cookie in the leaf, or NoPartner.
func (r *Run) setterOf(l leaf) int {
	if l.at.key == cookieKey {
		if i, ok := r.cookies[r.hash(0, l.text)]; ok {
			return int(i)
		}
	}
	return NoPartner
}

// carryCookies remembers which cookie stands for which after two calls were paired.
func (m *matching) carryCookies(ours, theirs *call) {
	if len(m.recorded.cookies) == 0 {
		return
	}
	set := map[uint64]string{}
	for _, l := range m.replayed.longCookies(m.replayed.headOf(theirs)) {
		set[l.slot] = l.text
	}
	for _, l := range m.recorded.longCookies(m.recorded.headOf(ours)) {
		m.ids.carry(l.text, set[l.slot])
	}
}
