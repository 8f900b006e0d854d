package remote

import "net"

// SwapListener makes the server take its connections from l, and returns the listener that it had.
func (s *Server) SwapListener(l net.Listener) net.Listener {
	l, s.listener = s.listener, l
	return l
}
