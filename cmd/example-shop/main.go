package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"shipgrade/cmd/internal/shop"
)

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Serve the shop."`
	Payments paymentsCommand `cmd:"" help:"Serve the payment provider that the shop calls."`
	Drive    driveCommand    `cmd:"" help:"Send some customers to the shop."`
}

type serveCommand struct {
	Build    shop.Build `default:"good" enum:"good,faulty" help:"Which build to serve: good or faulty."`
	Listen   string     `default:"127.0.0.1:9000" help:"The address to listen on."`
	Payments string     `default:"http://127.0.0.1:9002" help:"The URL of the payment provider."`
	Database string     `placeholder:"URL" help:"Keep products and orders in this PostgreSQL database, not in memory."`
}

func (s *serveCommand) Run() (err error) {
	store := shop.InMemory()
	if s.Database != "" {
		if store, err = shop.InPostgres(context.Background(), s.Database); err != nil {
			return fmt.Errorf("--database: %w", err)
		}
	}
	return serve("The "+string(s.Build)+" build of the shop", s.Listen, shop.New(s.Build, s.Payments, store))
}

type paymentsCommand struct {
	Listen string `default:"127.0.0.1:9002" help:"The address to listen on."`
}

func (p *paymentsCommand) Run() error {
	return serve("The payment provider", p.Listen, shop.Payments())
}

type driveCommand struct {
	URL       string `default:"http://127.0.0.1:9000" help:"The URL of the shop, or of the recorder in front of it."`
	Customers uint16 `default:"12" help:"How many customers sign in and order."`
}

func (d *driveCommand) Run() error {
	if err := shop.Drive(context.Background(), d.URL, int(d.Customers)); err != nil {
		return err
	}
	fmt.Printf("Made %d calls.\n", int(d.Customers)*shop.CallsPerCustomer)
	return nil
}

func serve(what, address string, handler http.Handler) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	fmt.Printf("%s is at http://%s\n", what, listener.Addr())
	return (&http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}

func main() {
	command := kong.Parse(&commands{}, kong.Name("example-shop"), kong.Description("A service to try recording and replay on."),
		kong.Exit(func(code int) { os.Exit(min(code, 1) * 2) }))
	command.FatalIfErrorf(command.Run())
}
