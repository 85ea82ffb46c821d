package demo

import (
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect/coverage"
	"shipgrade/grader/config"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/services"
)

// accept accepts the findings that move a family's rate on a service's last report.
func accept(service string, family grader.Family, days int, reason string) func(*seeder) error {
	return func(p *seeder) error {
		report := p.latest[service]
		in := acceptances.Input{Owner: service + " team", Reason: reason, Until: p.now.UTC().AddDate(0, 0, days).Format(time.DateOnly)}
		for _, f := range report.Measurements.Findings(family) {
			if !f.Informational() {
				in.Findings = append(in.Findings, f.Key)
			}
		}
		made, err := p.app.Acceptances.Accept(p.ctx, Visitor(), report.ID, in)
		p.accepted[service] = made.Acceptance.ID
		return err
	}
}

func reopen(service string) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.Acceptances.Reopen(p.ctx, Visitor(), p.accepted[service])
		return err
	}
}

func saveConfig(name, note, text string) func(*seeder) error {
	return func(p *seeder) error {
		config, err := config.Parse([]byte(text))
		if err == nil {
			_, err = p.app.Configs.Save(p.ctx, Visitor(), configs.SaveInput{Name: name, Note: note, Config: config})
		}
		return err
	}
}

// assign gives a service a new config.
func assign(service, name, text string) func(*seeder) error {
	return func(p *seeder) error {
		if err := saveConfig(name, "For services that handle money", text)(p); err != nil {
			return err
		}
		_, err := p.app.Services.Change(p.ctx, Visitor(), service, services.Change{Config: &name})
		return err
	}
}

func setTeam(service, team string) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.Services.Change(p.ctx, Visitor(), service, services.Change{Team: &team})
		return err
	}
}

func withdraw(service, reason string) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.Grading.Withdraw(p.ctx, Visitor(), p.latest[service].ID, app.WithdrawInput{Reason: reason})
		return err
	}
}

func invite(name string, role app.Role) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.Accounts.Invite(p.ctx, Visitor(), accounts.InviteInput{Name: name, Role: role})
		return err
	}
}

// logProduction sends a day's access log, as a nightly job would.
func logProduction(service string) func(*seeder) error {
	return func(p *seeder) error {
		rules, err := p.app.References.Rules(p.ctx, runner(), service)
		if err != nil {
			return err
		}
		req := rules.Request(service)
		req.Production = folder("logs", map[string][]byte{"access.log": accessLog(p.now)})
		counts, err := coverage.CountProduction(p.ctx, req)
		if err == nil {
			_, err = p.app.References.SaveProduction(p.ctx, runner(), service, &counts)
		}
		return err
	}
}

func attachSpec(service string) func(*seeder) error {
	return func(p *seeder) error {
		_, err := p.app.References.AttachSpec(p.ctx, Visitor(), service, spec)
		return err
	}
}
