package once

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/web/app"
)

const (
	// A repeat waits for the reply to the first sending, which another server may be making.
	pollEvery = 50 * time.Millisecond
	maxPolls  = 400
	// refusalLife is how long a refusal that wrote something, as a failed sign-in does, is given again.
	refusalLife = time.Minute
)

// Middleware is for the route of a form. It must come after the sender is identified.
func Middleware(forms app.Forms) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			ctx := c.Request().Context()
			own, digest, tookEffect := serve(c, next)
			switch {
			case tookEffect:
				err := remember(context.WithoutCancel(ctx), forms, digest, own)
				return cmp.Or(own.send(c.Response()), err)
			case digest == nil:
				return own.send(c.Response())
			}
			first, err := recall(ctx, forms, digest)
			switch {
			case err == nil && first.isFor(own.To):
				return first.send(c.Response())
			case err == nil || errors.Is(err, app.ErrSentAlready):
				return app.ErrSentAlready
			}
			return own.send(c.Response()) // which keeps what was typed, even if the database is down
		}
	}
}

// serve runs a handler and holds back its reply. Once the form begins to take effect, the handler runs to
// its end even if the sender leaves: a second click does that, and then asks for the same reply.
func serve(c echo.Context, next echo.HandlerFunc) (own *reply, digest []byte, tookEffect bool) {
	r, response := c.Request(), c.Response()
	defer c.SetRequest(r)
	defer c.SetResponse(response)
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	outliveSender := context.AfterFunc(r.Context(), cancel)
	defer outliveSender()

	form := &app.SentForm{}
	c.SetRequest(r.WithContext(app.WithSentForm(ctx, form)))
	digestOf := sync.OnceValue(digester(c.Request))
	form.ID = func() string {
		if digestOf() == nil {
			return ""
		}
		outliveSender()
		return idOf(digestOf())
	}
	own = &reply{To: app.ActorFrom(ctx).ID, Status: http.StatusOK, Headers: http.Header{}}
	c.SetResponse(echo.NewResponse(own, c.Echo()))
	if err := next(c); err != nil {
		c.Error(err)
	}
	if !form.TookEffect && (own.Status == http.StatusForbidden || own.Status == http.StatusRequestEntityTooLarge) {
		return own, nil, false // its body is not to be read
	}
	return own, digestOf(), form.TookEffect
}

func remember(ctx context.Context, forms app.Forms, digest []byte, r *reply) error {
	life := app.FormLife
	if r.Status >= http.StatusBadRequest && r.Status < http.StatusInternalServerError {
		life = refusalLife
	}
	sealed, err := r.seal(digest)
	if err != nil {
		return err
	}
	return forms.SaveReply(ctx, idOf(digest), sealed, life)
}

// recall returns the reply to a form's first sending, or ErrNotFound if none has taken effect.
func recall(ctx context.Context, forms app.Forms, digest []byte) (*reply, error) {
	for range maxPolls {
		sealed, err := forms.Reply(ctx, idOf(digest))
		if err != nil {
			return nil, err
		} else if sealed != "" {
			return unseal(sealed, digest)
		}
		time.Sleep(pollEvery)
	}
	return nil, app.ErrSentAlready
}
