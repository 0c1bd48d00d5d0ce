package pool

// MakeHost makes an idle pool take just one of its devices for the host's CPU, or with -1 none.
func MakeHost[S any](p *Pool[S], device int) {
	p.s.mu.Lock()
	defer p.s.mu.Unlock()
	for i, d := range p.s.devices {
		d.isHost = i == device
	}
}
